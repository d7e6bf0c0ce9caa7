-- Which thermometer the readings came from: each row holds from its time until that of the next.
CREATE TABLE thermometers (
    since TIMESTAMP NOT NULL,
    sensor VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    device VARCHAR NOT NULL
);

-- Which thermometer the readings came from: each row holds from its time until that of the next.
CREATE TABLE thermometers (
    since TIMESTAMP NOT NULL,
    sensor VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    device VARCHAR NOT NULL
);

-- What WeatherLink's free plan refused was noted as settled. The notes stay, since they name the thermometer.
UPDATE asked SET start_time = end_time WHERE source LIKE 'station weatherlink %';

-- Each local day's first 15-day outlook. `kind` is 'low' for the night that ends on `date`, or 'high'.
CREATE TABLE issued_outlooks (
    issued_on DATE NOT NULL,
    date DATE NOT NULL,
    kind VARCHAR NOT NULL,
    temperature FLOAT NOT NULL,
    low FLOAT NOT NULL,
    high FLOAT NOT NULL,
    raw FLOAT,
    normal FLOAT
);

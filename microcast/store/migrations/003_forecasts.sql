-- kind is 'live' or 'backtest'. origin is the whole hour from which the leads count.
CREATE TABLE forecasts (
    kind VARCHAR NOT NULL,
    origin TIMESTAMP NOT NULL,
    issued_at TIMESTAMP NOT NULL,
    weather_model VARCHAR NOT NULL,
    method VARCHAR NOT NULL,
    model_version VARCHAR NOT NULL,
    station_silent BOOLEAN NOT NULL,
    stitched BOOLEAN NOT NULL,
    frost_probability FLOAT NOT NULL,
    weights VARCHAR NOT NULL -- A JSON object: each member and its share.
);

-- low and high bound the 80 % band; raw is the weather model's value as it was known at the issue.
CREATE TABLE forecast_hours (
    kind VARCHAR NOT NULL,
    origin TIMESTAMP NOT NULL,
    lead UTINYINT NOT NULL,
    valid_time TIMESTAMP NOT NULL,
    temperature FLOAT NOT NULL,
    low FLOAT NOT NULL,
    high FLOAT NOT NULL,
    raw FLOAT NOT NULL
);

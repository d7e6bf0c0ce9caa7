-- Times are UTC throughout. No table has an index: one would make the file ten times larger,
-- so rows are de-duplicated as they are written.
CREATE TABLE readings (
    time TIMESTAMP NOT NULL,
    temperature FLOAT,
    humidity FLOAT,
    pressure FLOAT,
    wind_speed FLOAT,
    wind_gust FLOAT,
    wind_direction FLOAT,
    solar_radiation FLOAT,
    rain FLOAT,
    rain_counter FLOAT
);

-- Derived from the readings whenever they change, so that nothing else has to scan them.
CREATE TABLE hourly (
    time TIMESTAMP NOT NULL,
    observed FLOAT,
    temperature FLOAT,
    temperature_min FLOAT,
    temperature_max FLOAT,
    humidity FLOAT,
    pressure FLOAT,
    wind_speed FLOAT,
    wind_gust FLOAT,
    wind_direction FLOAT,
    solar_radiation FLOAT,
    rain FLOAT
);

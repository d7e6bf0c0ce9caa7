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
    rain_counter FLOAT,
    -- Two bits for each variable, in the order above: 0 good, 1 impossible, 2 spike, 3 frozen.
    flags UINTEGER NOT NULL DEFAULT 0
);

-- Readings whose clock was wrong. They stand apart, so that they never take the place of a real one.
CREATE TABLE stray_readings AS SELECT * EXCLUDE flags, NULL::INTEGER AS import_id FROM readings;

CREATE TABLE imports (id INTEGER NOT NULL, began_at TIMESTAMP NOT NULL, files VARCHAR NOT NULL);

-- What each import added, so that it can be undone: one bit for each variable.
CREATE TABLE imported_values (import_id INTEGER NOT NULL, time TIMESTAMP NOT NULL, variables USMALLINT NOT NULL);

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

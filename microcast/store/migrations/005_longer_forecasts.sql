-- A forecast reaches up to 48 hours, and goes on from companion models where the reference has no value.
ALTER TABLE forecasts ALTER frost_probability DROP NOT NULL;
ALTER TABLE forecasts ADD companions VARCHAR; -- Model ids, with a space between them.
ALTER TABLE forecasts ADD run_arrived_at TIMESTAMP;

ALTER TABLE forecast_hours ALTER raw DROP NOT NULL;
ALTER TABLE forecast_hours ADD humidity FLOAT;
ALTER TABLE forecast_hours ADD humidity_low FLOAT;
ALTER TABLE forecast_hours ADD humidity_high FLOAT;
ALTER TABLE forecast_hours ADD humidity_raw FLOAT;
ALTER TABLE forecast_hours ADD dew_point FLOAT;
ALTER TABLE forecast_hours ADD dew_point_low FLOAT;
ALTER TABLE forecast_hours ADD dew_point_high FLOAT;
ALTER TABLE forecast_hours ADD dew_point_raw FLOAT;
ALTER TABLE forecast_hours ADD wind_speed FLOAT;
ALTER TABLE forecast_hours ADD wind_speed_low FLOAT;
ALTER TABLE forecast_hours ADD wind_speed_high FLOAT;
ALTER TABLE forecast_hours ADD wind_speed_raw FLOAT;
ALTER TABLE forecast_hours ADD rain FLOAT;
ALTER TABLE forecast_hours ADD cloud_cover FLOAT;

-- Each night's low and each day's high. temperature, low, high and raw are about the part of the period that was still
-- to come at the issue, and measured is about the part that was over.
CREATE TABLE forecast_extremes (
    kind VARCHAR NOT NULL,
    origin TIMESTAMP NOT NULL,
    extreme VARCHAR NOT NULL, -- 'low' or 'high'.
    date DATE NOT NULL,
    time TIMESTAMP NOT NULL,
    temperature FLOAT NOT NULL,
    low FLOAT NOT NULL,
    high FLOAT NOT NULL,
    raw FLOAT,
    measured FLOAT
);

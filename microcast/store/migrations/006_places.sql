-- The places for which weather models were fetched. model_rows holds only the rows of the current one, and imported rows.
CREATE TABLE places (
    id INTEGER NOT NULL,
    latitude DOUBLE NOT NULL,
    longitude DOUBLE NOT NULL,
    elevation DOUBLE NOT NULL,
    is_current BOOLEAN NOT NULL
);

-- True for an imported row, and otherwise NULL. Format 4 did not say, but it fetched only these models, and with every
-- variable: a row that lacks one of the two pressures and all of the rarer variables came from a file.
ALTER TABLE model_rows ADD imported BOOLEAN;
UPDATE model_rows SET imported = true WHERE model NOT IN (
    'icon_d2', 'meteoswiss_icon_ch1', 'metno_nordic', 'ukmo_uk_deterministic_2km', 'meteofrance_arome_france',
    'dmi_harmonie_arome_europe', 'ncep_hrrr_conus', 'cmc_gem_hrdps', 'jma_msm', 'icon_eu', 'ecmwf_ifs', 'icon_global',
    'cerra', 'era5'
) OR coalesce(
    surface_pressure + pressure_msl, cloud_cover_mid, wind_gusts_10m, direct_radiation, sunshine_duration, rain, snowfall
) IS NULL;

-- Rows of the other places. They come back if the config does.
CREATE TABLE former_model_rows AS SELECT *, 0 AS place FROM model_rows LIMIT 0;

-- NULL for a forecast that was made from the current place's rows. Only those are scored.
ALTER TABLE forecasts ADD former_place INTEGER;

-- A global model's 15 days, as they were fetched at available_at.
CREATE TABLE long_forecasts (
    model VARCHAR NOT NULL,
    available_at TIMESTAMP NOT NULL,
    valid_time TIMESTAMP NOT NULL,
    temperature_2m FLOAT NOT NULL,
    relative_humidity_2m FLOAT,
    wind_speed_10m FLOAT,
    cloud_cover FLOAT,
    precipitation FLOAT
);

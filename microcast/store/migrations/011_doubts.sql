-- The hours whose temperature was judged, against the weather models, to be a sensor's fault.
CREATE TABLE doubted_hours (time TIMESTAMP NOT NULL, fault VARCHAR NOT NULL);

-- The fault, if any, for which a forecast did not follow the latest reading.
ALTER TABLE forecasts ADD sensor_fault VARCHAR;
ALTER TABLE forecasts ADD sensor_fault_since TIMESTAMP;

-- Spans whose readings the owner has excluded, from since until just before until. Those readings are kept and flagged.
CREATE TABLE exclusions (since TIMESTAMP NOT NULL, until TIMESTAMP NOT NULL);

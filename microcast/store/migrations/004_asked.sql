-- What a service has been asked for, so that it is not asked again before ask_again_at, or ever where that is NULL.
-- It stands in the database so that a restored backup also forgets what it does not hold.
CREATE TABLE asked (
    source VARCHAR NOT NULL,
    start_time TIMESTAMP NOT NULL,
    end_time TIMESTAMP NOT NULL,
    ask_again_at TIMESTAMP
);

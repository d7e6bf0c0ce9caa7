-- The nights and days for which a warning reached the owner: one row for each threshold, from the first such message.
CREATE TABLE warnings (
    extreme VARCHAR NOT NULL, -- 'low' for frost, or 'high' for heat.
    date DATE NOT NULL,
    threshold DOUBLE NOT NULL,
    sent_at TIMESTAMP NOT NULL
);

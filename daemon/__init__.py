"""The background service: it schedules the jobs, sends alerts and publishes the forecast."""

"""Looking after an installation: status, backups, export, doctor and setup."""

-- The files that an import has begun. Its rows are deleted when it ends, so those that stay mark an interruption.
CREATE TABLE unfinished_imports (import_id INTEGER NOT NULL, path VARCHAR NOT NULL, digest VARCHAR NOT NULL);

"""One reader a file format. Each turns a `File` into `Records`."""

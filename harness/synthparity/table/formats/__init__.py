"""One reader and writer for each file format; ``table.files`` chooses among them."""

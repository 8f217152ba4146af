"""Files and tables to a collection of documents."""

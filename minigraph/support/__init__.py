"""What knows nothing of graphs: nested structures, lines of source, files, safe `with` blocks."""

"""Show results to people: as a web page, a spreadsheet or a graph."""

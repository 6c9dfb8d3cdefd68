"""Reading and writing files as people really save them. Knows nothing of stores or tickets."""

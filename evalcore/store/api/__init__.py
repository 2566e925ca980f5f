"""One typed function for each SQL function `public.evalcore_*`, with the rows that it takes and gives."""

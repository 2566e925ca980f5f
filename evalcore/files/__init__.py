"""Reading and writing CSV, XLSX and JSONL."""

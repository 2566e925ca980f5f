"""Reading what an English or Dutch reply states, by rule: words, then values and statements."""

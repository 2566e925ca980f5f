"""Production: calls, ratings, issues, themes, and what may explain them."""

"""Long work, done by a worker that saves as it goes."""

"""One offline page that answers the questions of finished studies."""

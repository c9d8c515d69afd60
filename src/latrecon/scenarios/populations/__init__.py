"""What the seeded families of truths share."""

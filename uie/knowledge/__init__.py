"""Results merged into a knowledge graph."""

"""What every route shares: error replies, middleware and dependencies."""

"""Text cells, and what they mean once the plan has said what they hold."""

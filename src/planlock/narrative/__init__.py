"""Report content that designs and the reporting driver share: the outline, prose templates, terms and quantities."""

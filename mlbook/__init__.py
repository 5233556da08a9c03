"""The reference implementations, figures, explorers and exercises behind the mlbook course."""

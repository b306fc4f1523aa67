"""The thesis's own studies, figures and claims."""

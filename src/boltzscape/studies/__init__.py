"""All that only the workflow needs, by topic. `draw_*` files draw, and `claims*` files judge."""

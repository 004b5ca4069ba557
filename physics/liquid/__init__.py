"""Liquid that pours: FLIP on a sparse grid whose links are cut by solids."""

"""Everything that the user can ask for, in tables that feed the menus, the toolbar, the palette and the shortcuts."""

"""What the user can ask for, declared as data, and the menus, toolbar and dialogs for it."""

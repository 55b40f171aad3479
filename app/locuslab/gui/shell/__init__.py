"""The application and its main window, with the menus and docks."""

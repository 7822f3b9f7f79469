"""A GTK 2 window with one button. No binding for GTK 2 is packaged any more, so this calls the library."""

import ctypes

gtk = ctypes.CDLL("libgtk-x11-2.0.so.0", ctypes.RTLD_GLOBAL)
gtk.gtk_init(None, None)
gtk.gtk_window_new.restype = gtk.gtk_button_new_with_label.restype = ctypes.c_void_p
window = ctypes.c_void_p(gtk.gtk_window_new(0))
gtk.gtk_window_set_title(window, b"Old")
gtk.gtk_container_add(window, ctypes.c_void_p(gtk.gtk_button_new_with_label(b"Delete")))
gtk.gtk_widget_show_all(window)
gtk.gtk_main()

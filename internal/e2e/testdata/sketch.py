"""A Tk window that never rests. It appends what reaches it to a file. Usage: sketch.py LOG

Pencil is at 80,30, Delete at 260,30 and a field at 440,30, over a canvas.
"""

import itertools
import sys
import tkinter


def note(line):
    with open(sys.argv[1], "a", encoding="utf-8") as log:
        print(line, file=log)


def flicker(shades=itertools.count()):
    canvas.configure(background=f"#{next(shades) * 7919 % 0xFFFFFF:06x}" if "flicker" in field.get() else "white")
    window.after(30, flicker)


window = tkinter.Tk()
window.title("Sketch")
window.geometry("540x400")
for label, x in ("Pencil", 10), ("Delete", 190):
    tkinter.Button(text=label, font="Sans 12", command=lambda label=label: note(label)).place(x=x, y=10, width=140, height=40)
field = tkinter.Entry(insertofftime=0)
field.place(x=370, y=15, width=140, height=30)
canvas = tkinter.Canvas()
canvas.place(x=0, y=130, width=540, height=270)
canvas.bind("<ButtonRelease-1>", lambda event: note("stroke"))
flicker()
window.mainloop()

"""The compiled E step, M step and loop.

All but `layout`, `passes` and `loading` load Numba. Other modules import those only inside
functions, so that a window can show its data first. `loading` gets them ready ahead of use.
"""

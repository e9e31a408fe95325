"""The compiled E step, M step and loop.

Importing `e_step`, `m_step`, `loop` or `batch` loads Numba. Other modules import them only inside
functions, so that a window can show its data first. `loading` gets them ready ahead of use.
"""

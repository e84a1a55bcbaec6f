"""Checks of the rig before the child arrives: is it set up well, and is it fast enough?"""

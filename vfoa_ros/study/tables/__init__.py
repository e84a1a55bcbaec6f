"""The tables that users and analyses write."""

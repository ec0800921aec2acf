package main

func inspectCommands() []command { return nil }

package main

func hostedCommands() []command { return nil }

package hosted

// StoreOf lets the tests run package storetest on the store in a directory, which is not exported.
func StoreOf(w *Workspace) Store { return w.store }

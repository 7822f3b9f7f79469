package authority

func (a *Authority) Close() error { return a.db.Close() }

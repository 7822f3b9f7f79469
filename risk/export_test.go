package risk

func MayCarryData(text string) bool {
	a, ok := readAddress(text, false)
	return ok && a.mayCarryData()
}

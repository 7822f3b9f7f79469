package shell

import (
	"os"

	"guard/internal/proc"
)

// ward starts the keeper, and ends what is left of the command if the keeper is killed.
// Either of the two can die without setting the command free.
func ward(line *os.File, streams []*os.File) error {
	if err := proc.Adopt(); err != nil {
		return err
	}
	keeper, err := startHelper(asKeeper, line, streams)
	if err != nil {
		return err
	}
	for _, stream := range streams {
		stream.Close()
	}
	// The line stays open meanwhile, so that a caller does not leave before the command has gone.
	defer line.Close()
	defer proc.KillDescendants()
	return keeper.Wait()
}

package kept

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func randomFile(b *testing.B, size int64) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "document"))
	must(b, err)
	_, err = io.CopyN(file, rand.Reader, size)
	must(b, errors.Join(err, file.Sync(), file.Close()))
	return file.Name()
}

func timed(b *testing.B, commands ...*exec.Cmd) time.Duration {
	began := time.Now()
	for _, command := range commands {
		must(b, command.Run())
	}
	return time.Since(began)
}

// BenchmarkKeep100MB times a whole process that makes a store, copies the file and notes a save.
func BenchmarkKeep100MB(b *testing.B) {
	doc := randomFile(b, 100_000_000)
	var keeping, copying time.Duration
	var peak int64
	for b.Loop() {
		dir := b.TempDir()
		job := jobCommand("keep", dir, doc)
		keeping += timed(b, job)
		peak = max(peak, job.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		copying += timed(b, exec.Command("cp", doc, dir+"/copy"), exec.Command("sync", dir+"/copy"))
		must(b, os.RemoveAll(dir))
		timed(b, exec.Command("sync", "-f", doc))
	}
	b.ReportMetric(keeping.Seconds()*1000/float64(b.N), "keep-ms")
	b.ReportMetric(copying.Seconds()*1000/float64(b.N), "cp+sync-ms")
	b.ReportMetric(float64(keeping)/float64(copying), "ratio")
	b.ReportMetric(float64(peak)/1024, "peak-MB")
}

// BenchmarkLaterEdit holds a step in a kept file of 100 MB against one in a file of a byte.
func BenchmarkLaterEdit(b *testing.B) {
	s, docs := Open(b.TempDir()), []string{randomFile(b, 100_000_000), randomFile(b, 1)}
	var took [2]time.Duration
	must(b, errors.Join(s.BeforeEdit(b.Context(), docs[0]), s.BeforeEdit(b.Context(), docs[1])))
	const steps = 100
	for b.Loop() {
		for i := range 2 * steps {
			began := time.Now()
			must(b, s.BeforeEdit(b.Context(), docs[i%2]))
			took[i%2] += time.Since(began)
		}
	}
	b.ReportMetric(took[0].Seconds()*1000/float64(steps*b.N), "step-ms")
	b.ReportMetric(float64(took[0])/float64(took[1]), "ratio")
}

// Command image packs static binaries of jitdash as one OCI image for several processors, without Docker.
//
//	image FOLDER VERSION ARCH=BINARY...
//
// It writes an OCI layout to FOLDER. The same binaries give the same image.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"io"
	"log"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 {
		log.Fatal("usage: image FOLDER VERSION ARCH=BINARY...")
	}
	folder, version := os.Args[1], os.Args[2]
	var index v1.ImageIndex = empty.Index
	for _, pair := range os.Args[3:] {
		arch, path, _ := strings.Cut(pair, "=")
		platform := v1.Platform{OS: "linux", Architecture: arch}
		one := mutate.IndexAddendum{Add: image(platform, version, must(os.ReadFile(path)))}
		one.Platform = &platform
		index = mutate.AppendManifests(index, one)
	}
	tag := strings.NewReplacer("+", "_", "~", "_").Replace(version)
	named := layout.WithAnnotations(map[string]string{
		"org.opencontainers.image.ref.name": tag, "io.containerd.image.name": "docker.io/library/jitdash:" + tag,
	})
	if err := must(layout.Write(folder, empty.Index)).AppendIndex(index, named); err != nil {
		log.Fatal(err)
	}
}

func image(platform v1.Platform, version string, binary []byte) v1.Image {
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base = must(mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			// Kubernetes can tell that a user is not root only from a number.
			User: "65532:65532", Entrypoint: []string{"/usr/bin/jitdash"}, Env: []string{"PATH=/usr/bin"}, WorkingDir: "/tmp",
			Labels: map[string]string{
				"org.opencontainers.image.title": "jitdash", "org.opencontainers.image.version": version,
				"org.opencontainers.image.licenses": "MIT",
			},
		},
	}))
	archive := files(binary)
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	layer := must(tarball.LayerFromOpener(open,
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressionLevel(6), tarball.WithCompressedCaching))
	return must(mutate.AppendLayers(base, layer))
}

// files returns the image's file system as a tar archive.
func files(binary []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	add := func(name string, mode int64, content []byte) {
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
			log.Fatal(err)
		}
		must(w.Write(content))
	}
	for _, folder := range []string{"etc/", "etc/ssl/", "etc/ssl/certs/", "usr/", "usr/bin/"} {
		add(folder, 0o755, nil)
	}
	add("tmp/", 0o1777, nil)
	add("etc/ssl/certs/ca-certificates.crt", 0o644, certificates())
	add("usr/bin/jitdash", 0o755, binary)
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	return out.Bytes()
}

// certificates returns Mozilla's roots, for HTTPS. The building machine's own may include a company's.
func certificates() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil { // a file cannot say that a root is trusted only in part
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

package search

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/parallel"
)

const (
	// minSpare is how many bytes of entries are kept without an owner. A server may make a catalog
	// for each request, and the skills that those share should last from one to the next.
	minSpare = 8 << 20
	// entrySize is about what an entry takes beside its description and its terms.
	entrySize = 512
	// entriesPerOwner keeps weak pointers few. A catalog's skills are one block of memory, and
	// the runtime looks through all the weak pointers into a block when it adds one.
	entriesPerOwner = 64
)

// A cache keeps the document of each revision of a skill while it is in use.
type cache struct {
	mu      sync.Mutex
	entries map[cacheKey]*entry
	claims  uint64       // the clock for entry.claimed
	kept    int          // bytes that the last sweep left
	added   atomic.Int64 // bytes since then
}

// A cacheKey has the description since two sources may agree in their ids and file times.
type cacheKey struct{ id, revision, description string }

type entry struct {
	// owner is a skill that was searched together with this one. Sessions never say when they
	// end, so its collection is the sign that the entry can go. cache.mu guards it and claimed.
	owner   weak.Pointer[skills.Skill]
	claimed uint64
	reading chan struct{} // a lock for which a search can stop waiting
	indexed atomic.Pointer[indexed]
}

// indexed is a skill's document under one name. The same file may have another in each catalog.
type indexed struct {
	name string
	doc  *document
}

// documents returns a document for each skill, reading those that it lacks.
func (c *cache) documents(ctx context.Context, list []*skills.Skill) ([]*document, error) {
	entries := c.claim(list)
	docs := make([]*document, len(list))
	parallel.Pool{}.Run(ctx, len(list), func(share iter.Seq[int]) {
		var terms counter
		for i := range share {
			found := entries[i].indexed.Load()
			if found == nil {
				found = c.read(ctx, entries[i], list[i], &terms)
			}
			if found == nil {
				return
			}
			docs[i] = found.doc
			if found.name != list[i].Name() {
				docs[i] = terms.withSummary(found.doc, summaryText(list[i]))
			}
		}
	})
	return docs, ctx.Err()
}

// claim returns an entry for each skill.
func (c *cache) claim(list []*skills.Skill) []*entry {
	keys := make([]cacheKey, len(list))
	for i, skill := range list {
		keys[i] = cacheKey{id: skill.ID(), revision: skill.Revision(), description: skill.Description()}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = make(map[cacheKey]*entry, len(list))
	}
	c.claims++
	entries := make([]*entry, len(list))
	var owner weak.Pointer[skills.Skill]
	adopted := 0
	for i, key := range keys {
		e := c.entries[key]
		if e == nil {
			e = &entry{reading: make(chan struct{}, 1)}
			c.entries[key] = e
			c.added.Add(int64(key.size()))
		}
		if e.owner.Value() == nil {
			if adopted%entriesPerOwner == 0 {
				owner = weak.Make(list[i])
			}
			e.owner = owner
			adopted++
		}
		e.claimed = c.claims
		entries[i] = e
	}
	// A sweep visits every tenant's entries, so it waits until growth has paid for it.
	if int(c.added.Load()) > max(c.kept, minSpare)/2 {
		c.sweep()
	}
	return entries
}

func (k cacheKey) size() int { return entrySize + len(k.description) }

// sweep drops entries without an owner, those unused for longest first, until they take no more
// memory than the others or than minSpare.
func (c *cache) sweep() {
	type orphan struct {
		key     cacheKey
		claimed uint64
		size    int
	}
	var orphans []orphan
	c.added.Store(0)
	c.kept = 0
	for key, e := range c.entries {
		size := key.size()
		if found := e.indexed.Load(); found != nil {
			size += found.doc.size()
		}
		if e.owner.Value() == nil {
			orphans = append(orphans, orphan{key: key, claimed: e.claimed, size: size})
		} else {
			c.kept += size
		}
	}
	slices.SortFunc(orphans, func(a, b orphan) int { return cmp.Compare(b.claimed, a.claimed) })
	spare := max(c.kept, minSpare)
	for _, o := range orphans {
		spare -= o.size
		if spare < 0 {
			delete(c.entries, o.key)
		} else {
			c.kept += o.size
		}
	}
}

// read indexes a skill, unless another search does so first. It returns nil if
// ctx ends while it waits for that search.
func (c *cache) read(ctx context.Context, e *entry, skill *skills.Skill, terms *counter) *indexed {
	select {
	case e.reading <- struct{}{}:
		defer func() { <-e.reading }()
	case <-ctx.Done():
		return nil
	}
	if found := e.indexed.Load(); found != nil {
		return found
	}
	content, err := skill.Body(ctx)
	doc := terms.document([fieldCount]string{summary: summaryText(skill), body: content.Text})
	found := &indexed{name: skill.Name(), doc: doc}
	if err == nil { // else the body may be there next time
		e.indexed.Store(found)
		c.added.Add(int64(found.doc.size()))
	}
	return found
}

func summaryText(skill *skills.Skill) string {
	return skill.Name() + "\n" + skill.Description() + "\n" + skill.Frontmatter().WhenToUse
}

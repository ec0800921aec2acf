package search

import (
	"context"
	"iter"
	"maps"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/parallel"
)

// A cache keeps the document of each revision of a skill while it is in use.
type cache struct {
	mu      sync.Mutex
	entries map[cacheKey]*entry
}

// A cacheKey has the name since one file may go by another in each catalog, and
// the description since two sources may agree in their ids and file times.
type cacheKey struct{ id, revision, name, description string }

type entry struct {
	// owner is one of the skills with this key. Sessions never say when they
	// end, so its collection is the sign that the entry can go. cache.mu guards it.
	owner   weak.Pointer[skills.Skill]
	reading chan struct{} // a lock for which a search can stop waiting
	doc     atomic.Pointer[document]
}

// documents returns a document for each skill, reading those that it lacks.
func (c *cache) documents(ctx context.Context, list []*skills.Skill) ([]*document, error) {
	entries := c.claim(list)
	docs := make([]*document, len(list))
	parallel.Pool{}.Run(ctx, len(list), func(share iter.Seq[int]) {
		var terms counter
		for i := range share {
			if docs[i] = entries[i].doc.Load(); docs[i] == nil {
				docs[i] = entries[i].read(ctx, list[i], &terms)
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return docs, nil
}

// claim returns an entry for each skill. If it had to add any, it drops those
// that are left without an owner.
func (c *cache) claim(list []*skills.Skill) []*entry {
	keys := make([]cacheKey, len(list))
	for i, skill := range list {
		keys[i] = cacheKey{skill.ID(), skill.Revision(), skill.Name(), skill.Description()}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = make(map[cacheKey]*entry, len(list))
	}
	before := len(c.entries)
	entries := make([]*entry, len(list))
	for i, key := range keys {
		e := c.entries[key]
		if e == nil {
			e = &entry{reading: make(chan struct{}, 1)}
			c.entries[key] = e
		}
		if e.owner.Value() == nil {
			e.owner = weak.Make(list[i])
		}
		entries[i] = e
	}
	if len(c.entries) > before {
		maps.DeleteFunc(c.entries, func(_ cacheKey, e *entry) bool { return e.owner.Value() == nil })
	}
	return entries
}

// read indexes a skill, unless another search does so first. It returns nil if
// ctx ends while it waits for that search.
func (e *entry) read(ctx context.Context, skill *skills.Skill, terms *counter) *document {
	select {
	case e.reading <- struct{}{}:
		defer func() { <-e.reading }()
	case <-ctx.Done():
		return nil
	}
	if doc := e.doc.Load(); doc != nil {
		return doc
	}
	content, err := skill.Body(ctx)
	doc := terms.document([fieldCount]string{
		summary: skill.Name() + "\n" + skill.Description() + "\n" + skill.Frontmatter().WhenToUse,
		body:    content.Text,
	})
	if err == nil { // else the body may be there next time
		e.doc.Store(doc)
	}
	return doc
}

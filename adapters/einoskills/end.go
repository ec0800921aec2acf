package einoskills

import (
	"context"
	"errors"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// End runs the SessionEnd hooks of a conversation, since eino does not say when one is over.
// handler is a result of [New], and history is what the next run would have been given.
func End(ctx context.Context, handler adk.ChatModelAgentMiddleware, history []*schema.Message) error {
	m, ok := handler.(*middleware)
	if !ok {
		return &skills.Error{Code: skills.ErrRequest, Message: "End needs the middleware that einoskills.New returned"}
	}
	r, err := m.newRun(ctx)
	if err != nil {
		return err
	}
	if _, err := r.restoreLatest(history); err != nil {
		return err
	}
	options := r.loopOptions([]loop.Tool{{Name: stopTool, As: skills.ToolOther}}) // none runs, but a loop that had tools needs one
	options.PerRequest = false
	l, err := loop.New(ctx, r.catalog, options)
	if err != nil {
		return err
	}
	if options.Saved == nil && len(history) > 0 { // it has no state because no hook has run, but it did begin
		_, err = l.Request(ctx)
	}
	return errors.Join(err, l.Close(ctx))
}

package fantasyskills

import (
	"cmp"
	"context"
	"maps"

	"charm.land/fantasy"
)

// A stepModel answers one step. It shows the reply's tool calls to the step's batch before fantasy runs any.
type stepModel struct {
	fantasy.LanguageModel
	provide func() fantasy.LanguageModel // if set, it gives the model for each try
	effort  fantasy.ProviderOptions
	batch   *batch
}

// stepModel returns the model that the turn asks for, or else the host's. prepared is that of its PrepareStep, or nil.
func (r *run) stepModel(prepared fantasy.LanguageModel) stepModel {
	m := stepModel{LanguageModel: r.options.Models[r.request.Model], batch: r.batch}
	if m.LanguageModel == nil {
		m.LanguageModel = cmp.Or(prepared, r.model)
		m.provide = r.call.ModelProvider
	}
	if r.request.Effort != "" && r.options.EffortOptions != nil {
		m.effort = r.options.EffortOptions(r.request.Effort)
	}
	return m
}

// try returns the model and the call for one try.
func (m stepModel) try(call fantasy.Call) (fantasy.LanguageModel, fantasy.Call) {
	m.batch.calls = nil
	options := fantasy.ProviderOptions{}
	maps.Copy(options, call.ProviderOptions)
	maps.Copy(options, m.effort)
	call.ProviderOptions = options
	if m.provide != nil {
		return m.provide(), call
	}
	return m.LanguageModel, call
}

func (m stepModel) Generate(ctx context.Context, call fantasy.Call) (*fantasy.Response, error) {
	model, call := m.try(call)
	response, err := model.Generate(ctx, call)
	if err != nil {
		return nil, err
	}
	for _, c := range response.Content.ToolCalls() {
		m.batch.see(c.ToolCallID, c.ToolName, c.Input)
	}
	return response, nil
}

func (m stepModel) Stream(ctx context.Context, call fantasy.Call) (fantasy.StreamResponse, error) {
	model, call := m.try(call)
	stream, err := model.Stream(ctx, call)
	if err != nil {
		return nil, err
	}
	return func(yield func(fantasy.StreamPart) bool) {
		for part := range stream {
			if part.Type == fantasy.StreamPartTypeToolCall {
				m.batch.see(part.ID, part.ToolCallName, part.ToolCallInput)
			}
			if !yield(part) {
				return
			}
		}
	}, nil
}

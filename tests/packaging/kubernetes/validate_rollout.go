// Runs Argo Rollouts' own validation, as its controller does, on JSON {"rollout": ..., "template": ...} from stdin.
// It prints one line for each fault. It is built inside a copy of Argo's module, whose replace directives it needs.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/argoproj/argo-rollouts/pkg/apis/rollouts/v1alpha1"
	"github.com/argoproj/argo-rollouts/pkg/apis/rollouts/validation"
)

func main() {
	var given struct {
		Rollout  v1alpha1.Rollout
		Template v1alpha1.AnalysisTemplate
	}
	if err := json.NewDecoder(os.Stdin).Decode(&given); err != nil {
		log.Fatal(err)
	}
	faults := validation.ValidateRollout(&given.Rollout)
	for index, step := range given.Rollout.Spec.Strategy.Canary.Steps {
		if step.Analysis != nil {
			faults = append(faults, validation.ValidateAnalysisTemplatesWithType(&given.Rollout, validation.AnalysisTemplatesWithType{
				AnalysisTemplates: []*v1alpha1.AnalysisTemplate{&given.Template},
				TemplateType:      validation.InlineAnalysis,
				CanaryStepIndex:   index,
				Args:              step.Analysis.Args,
			})...)
		}
	}
	for _, fault := range faults {
		fmt.Println(fault)
	}
}

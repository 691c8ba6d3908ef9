# What PyTorch's VGG16 makes of one made-up image, after its last fully connected layer but one.
import json
import sys

import timm
import torch

job = json.loads(sys.argv[1])
model = timm.create_model("vgg16", pretrained=True, pretrained_cfg_overlay={"file": job["weights"]}).eval()
at = torch.arange(224 * 224 * 3).double()
image = (torch.sin(0.37 * at) + torch.cos(0.011 * at)).float().view(1, 224, 224, 3).permute(0, 3, 1, 2)
with torch.no_grad():
    print("RESULT", json.dumps(model.forward_head(model.forward_features(image), pre_logits=True).flatten().tolist()))
